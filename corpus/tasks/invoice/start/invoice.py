"""Works out invoices. SPEC.md has the rules."""


def invoice_totals(lines, credit_note=False):
    raise NotImplementedError
