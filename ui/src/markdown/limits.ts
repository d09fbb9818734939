// Apart from the code that colours, which is large and loads on first use.

/** Past this, colouring would hold up a frame, or the lines that wait behind it. */
export const MOST_HIGHLIGHTED_CHARACTERS = 20_000;
