"""Small sets of tables for tests, as text that a test can change."""

import csv
import io

DEDUCTIONS = "case,customer,customer_reference,deduction_type,invoice,amount_deducted,deduction_taken,backup,backup_received,backup_text,item,cases,promotion,rate,price_paid\n"
CLAIMS = {
    "price": "D-1,Acme Stores,ACM-D1,PRICING,INV-1001,400.00,2026-04-20,CB-1,2026-04-21,We dispute the price.,44121,100,,,16.00\n",
    "promotion": "D-1,Acme Stores,ACM-D1,PROMOTION,INV-1001,300.00,2026-04-20,CB-1,2026-04-21,We claim the allowance. See ACM-C7.,44121,100,PC-1,3.00,\n",
    "shortage": "D-1,Acme Stores,ACM-D1,SHORTAGE,INV-1001,200.00,2026-04-20,CB-1,2026-04-21,Cases were short.,44121,10,,,\n",
    "damage": "D-1,Acme Stores,ACM-D1,DAMAGE,INV-1001,200.00,2026-04-20,CB-1,2026-04-21,Concealed damage. This is our written notice.,44121,10,,,\n",
}
RECORDS = {
    "customer_terms": "customer,threshold,deduction_window,damage_window\nAcme Stores,1000.00,120,10\nLarkfield Markets,500.00,20,7\n",
    "invoice_lines": "invoice,invoice_date,purchase_order,order_date,item,description,cases,price,off_invoice\n"
    "INV-1001,2026-03-12,PO-1001,2026-02-27,44121,Barley,100,20.00,none\n"
    "INV-1001,2026-03-12,PO-1001,2026-02-27,55555,Oats,100,9.00,none\n"
    "INV-1002,2026-03-14,PO-1002,2026-03-01,70555,Rye,40,9.00,none\n",
    "deliveries": "id,invoice,shipped,delivered,cases,cases_short\nBOL-1,INV-1001,2026-03-12,2026-03-16,200,10\nBOL-2,INV-1002,2026-03-14,2026-03-17,40,0\n",
    "promotions": "id,customer,confirmed,items,start,end,rate\nPC-1,Acme Stores,2026-02-01,44121,2026-03-01,2026-03-31,2.00\n",
    "amendments": "id,promotion,signed,rate,start,end\nPA-1,PC-1,2026-03-05,3.00,none,none\n",
    "price_notices": "customer,id,item,price,effective,withdrawn\n,PN-1,44121,20.00,2025-01-01,no\nAcme Stores,PN-2,44121,16.00,2026-01-01,no\nLarkfield Markets,PN-3,44121,21.00,2026-02-01,no\n",
    "correspondence": "id,customer,kind,reference,date\nCR-1,Acme Stores,email,ACM-C7,2026-03-02\n",
}
"""Each claim but the damage is valid on these, and would be denied or held without its one record."""


def tables_for(claim, **changed):
    return {"deductions": DEDUCTIONS + CLAIMS[claim]} | RECORDS | changed


def saved(folder, tables):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in tables.items():
        (folder / (name if "." in name else f"{name}.csv")).write_text(text, encoding="utf-8")
    return folder


def rows_in(text):
    return list(csv.reader(io.StringIO(text)))


def text_of(rows):
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def with_column(text, header, *values):
    head, *rows = rows_in(text)
    return text_of([[*head, header], *([*row, value] for row, value in zip(rows, values, strict=True))])
