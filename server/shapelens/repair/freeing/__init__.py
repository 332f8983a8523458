"""What `check` says of dims that are declared free, and the fix that frees a frozen one."""
