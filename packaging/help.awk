# Reads the program's --help and then each command's, for the END block of another script:
#   command[1..commands], and by command: summary, usage, description, example, options
#   by command and number: flag, placeholder, meaning
#   exit_code[1..exit_codes], exit_meaning[1..exit_codes]

/^Usage: / {
    name = $3 == "COMMAND" ? "" : $3
    usage[name] = substr($0, 8)
    section = "Description:"
    next
}
/^(Commands|Exit codes|Options|Example):$/ { section = $0; next }
section == "Description:" { description[name] = description[name] $0 "\n" }
!/^  / { next }

{
    line = substr($0, 3)
    gap = match(line, /  +/)
    left = substr(line, 1, gap - 1)
    right = substr(line, gap + RLENGTH)
}
section == "Commands:" { command[++commands] = $1; summary[$1] = right }
section == "Exit codes:" { exit_code[++exit_codes] = $1; exit_meaning[exit_codes] = right }
section == "Example:" { example[name] = example[name] line "\n" }
section == "Options:" {
    n = ++options[name]
    flag[name, n] = $1
    placeholder[name, n] = substr(left, length($1) + 2)
    meaning[name, n] = right
}

# The words of a placeholder such as flag|reject, or "" if it is no list of choices.
function choices(text) {
    if (text !~ /^[a-z]+(\|[a-z]+)+$/)
        return ""
    gsub(/\|/, " ", text)
    return text
}
