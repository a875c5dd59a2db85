"""Several plans that use each other, previewed and deployed as one."""
