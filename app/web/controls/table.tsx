import type { ComponentChildren } from 'preact';
import { Scrolls } from './scrolls.tsx';

interface TableProps {
  label: string;
  head: string[];
  rows: string[][];
  besideName?(name: string): ComponentChildren;
}

/** Figures, with each row's name in its first cell. */
export function Table({ label, head, rows, besideName }: TableProps) {
  return (
    <Scrolls label={label} columns={head.length - 1}>
      <table class="numbers">
        <thead>
          <tr>
            {head.map((title) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name = '', ...cells]) => (
            <tr key={name}>
              <th scope="row">
                {besideName?.(name)} {name}
              </th>
              {cells.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scrolls>
  );
}
