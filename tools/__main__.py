from tests import snapshot
from tools import reference, workbooks

# Each reads what the one before it has written.
for generated in (workbooks.generate_workbooks, reference.generate_pages):
    for path, text in generated().items():
        path.write_text(text)
snapshot.update()
