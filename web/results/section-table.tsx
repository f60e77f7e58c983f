import { type ReactNode, useState } from 'react';
import type { Section } from '../../src/report/section.js';
import { Card } from '../parts/card.js';
import { type Column, Table } from '../parts/table.js';

function SectionTable({ section: { table } }: { section: Section }): ReactNode {
  const columns = table.columns.map(
    (column, index): Column<readonly string[]> => ({
      title: String(index),
      heading: column.title,
      kind: column.align === 'right' ? 'figure' : undefined,
      cell: (row) => row[index],
    }),
  );
  return <Table columns={columns} rows={table.rows} />;
}

export function FoldedTable({ section }: { section: Section }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { title, subtitle, notes } = section;
  return (
    <details className="folded" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        {title} <span className="muted">{subtitle}</span>
      </summary>
      {isOpen && <SectionTable section={section} />}
      {notes.length > 0 && <p className="note">{notes.join(' ')}</p>}
    </details>
  );
}

/** A card for each table that has rows. */
export function TableCards({ sections, hint }: { sections: readonly Section[]; hint?: string | undefined }): ReactNode {
  return sections
    .filter(({ table }) => table.rows.length > 0)
    .map((section) => (
      <Card key={section.title} title={section.title} hint={hint} note={section.notes.join(' ')}>
        <SectionTable section={section} />
      </Card>
    ));
}
