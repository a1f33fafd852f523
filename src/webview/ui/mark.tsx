/** The same drawing as media/reins.svg: an R whose leg is a rein, held in a ring. */
export function Mark() {
  return (
    <svg
      aria-hidden
      className="mark"
      viewBox="0 0 24 24"
      fill="none"
      stroke="currentColor"
      strokeWidth="1.6"
      strokeLinecap="round"
      strokeLinejoin="round"
    >
      <path d="M5 21V3h7a5 5 0 0 1 0 10H8.5c3 0 3.5 5.5 7.5 5.5" />
      <circle cx="18.5" cy="18.5" r="2.5" />
    </svg>
  );
}
