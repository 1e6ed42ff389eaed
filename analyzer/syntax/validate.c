#include "analyzer/syntax/reader.h"

static bool check_depth(const Node *node, void *context)
{
    Reader *reader = context;
    if (++reader->depth > SYNTAX_MAX_DEPTH)
        refuse_too_deep(reader, node->start, node->end);
    node_each_child(node, check_depth, reader);
    reader->depth--;
    return true;
}

void validate_module(Reader *reader, const Node *module)
{
    check_depth(module, reader);
}
