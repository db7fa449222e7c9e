"""A face network that the user brings, as two methods: its cosine, and a fusion with Fisher vectors."""
