"""Which way of using costs wins? See docs/study.md."""
