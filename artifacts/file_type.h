/* What a file's name says that it is, from rules/file_types.def. */
#pragma once

#include "artifacts/scanner.h"

typedef enum {
    FORMAT_OPAQUE, /* allowed by a policy, with no parser of its own */
    FORMAT_TEXT,
    FORMAT_BARE_TEXT, /* text under a name that leaves a browser to guess its type */
    FORMAT_SOURCE,    /* text that may start with #! */
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_YAML,
    FORMAT_XML,
    FORMAT_CSS,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
    FORMAT_SVG,
    FORMAT_PNG,
    FORMAT_JPEG,
    FORMAT_GIF,
    FORMAT_WEBP,
    FORMAT_TIFF,
    FORMAT_BMP,
    FORMAT_PDF,
    FORMAT_OFFICE,
    FORMAT_ZIP,
    FORMAT_GZIP,
    FORMAT_TAR,
    FORMAT_NPY,
    FORMAT_PARQUET,
    FORMAT_ARROW,
    FORMAT_COUNT
} Format;

typedef struct {
    const char *extension;
    const char *media_type;
    Format format;
    bool allowed_by_default;
} FileType;

/* What follows the last dot of the last component: empty if it has none, "." if it ends in one. */
Span file_extension(Span path);
/* Never NULL: a name that is not listed is FORMAT_OPAQUE. */
const FileType *file_type_of(Span path);
/* Whether `extensions` has the end of `path`, such as "gz" or "tar.gz". */
bool extension_is_listed(StringList extensions, Span path);
