"""The one kind of chart that clips, pictures and the evidence of findings show."""
