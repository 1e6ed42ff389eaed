# Writes the manual page.

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    gsub(/^\n+|\n+$/, "", text)
    gsub(/\n/, "\n\\\\\\&", text)
    return "\\&" text
}

function entry(term, text) { print ".TP\n\\fB" roff(term) "\\fR\n" roff(text) }

function describe(name,    n) {
    print ".SS " name "\n\\fB" roff(usage[name]) "\\fR\n.PP\n" roff(description[name])
    for (n = 1; n <= options[name]; n++)
        entry(flag[name, n] " " placeholder[name, n], meaning[name, n])
    print ".PP\n.EX\n" roff(example[name]) "\n.EE"
}

END {
    print ".TH AIRLOCK 1 \"\" \"airlock " version "\""
    print ".SH NAME\nairlock \\- gate, sandbox and file scanner for Python written by agents"
    print ".SH SYNOPSIS\n" roff(usage[""]) "\n.SH DESCRIPTION\n" roff(description[""])
    print ".SH COMMANDS"
    for (i = 1; i <= commands; i++)
        describe(command[i])
    print ".SH EXIT STATUS"
    for (i = 1; i <= exit_codes; i++)
        entry(exit_code[i], exit_meaning[i])
    print ".SH ENVIRONMENT"
    entry("AIRLOCK_PYTHON", "The interpreter, where --python is not given")
    entry("NO_COLOR", "Turns colour off")
    print ".SH SEE ALSO\nThe manual in share/doc/airlock, beneath the prefix of the installation."
}
