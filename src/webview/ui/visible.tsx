// Controls, direction changes, characters without width, and blanks that pass for a space. Tab and newline show as they are.
const HIDDEN = /((?![\t\n ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}])/u;

export const hasHidden = (text: string) => HIDDEN.test(text);

/** Text that a person judges, with every character that could disguise it spelled out. */
export function Visible({ text }: { text: string }) {
  return text.split(HIDDEN).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} className="hidden-character" title="An invisible character">
        U+{part.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}
      </span>
    ),
  );
}
