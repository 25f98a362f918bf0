"""Future ICD-9 codes from patient history. No message or log here may quote a patient's data."""
