/** The word in the title of a fitted scenario whose run does not match its log. Advice gives no verdict while it is there. */
export const DISAGREES = 'DISAGREES';
