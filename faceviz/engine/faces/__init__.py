"""Faces in photos: finding them, cropping them and measuring their quality."""
