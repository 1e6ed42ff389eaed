# The gate's risk rules only flag. The sandbox and the scanner are those of `default`.
version: 1
extends: default
