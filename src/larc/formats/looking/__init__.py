"""What a pretrained image-text model makes of each object: its pictures, and their embeddings."""
