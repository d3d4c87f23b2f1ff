"""The C twin of the reference modules. It owns every buffer that the kernel touches."""
