# Writes the completion for zsh.

function plain(text) {
    gsub(/['\\]/, "", text)
    gsub(/\[|\]|:/, " ", text)
    return text
}

function specification(name, n,    value, action) {
    value = placeholder[name, n]
    action = choices(value) ? "(" choices(value) ")" : value ~ /FILE|PATH|DIR/ ? "_files" : " "
    return "'*" flag[name, n] "[" plain(meaning[name, n]) "]" (value ? ":" plain(value) ":" action : "") "'"
}

END {
    print "#compdef airlock\n\nif ((CURRENT == 2)); then\n    local -a commands=("
    for (i = 1; i <= commands; i++)
        print "        '" command[i] ":" plain(summary[command[i]]) "'"
    print "    )\n    _describe command commands\n    return\nfi\n"
    print "shift words\n((CURRENT--))\ncase $words[1] in"
    for (i = 1; i <= commands; i++) {
        print command[i] ")\n    _arguments \\"
        for (n = 1; n <= options[command[i]]; n++)
            print "        " specification(command[i], n) " \\"
        print "        '*:file:_files' ;;"
    }
    print "esac"
}
