export const MOST_CONNECTIONS = 5000;
