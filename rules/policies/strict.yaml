# Only known imports pass, and the gate rejects whatever `default` flags.
version: 1
extends: default
rules: {content.secret: block}
