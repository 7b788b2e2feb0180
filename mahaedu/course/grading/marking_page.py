def marking_page(record, results):
    return ""
