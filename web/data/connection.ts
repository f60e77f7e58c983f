import { createContext } from 'react';

/** True while the server does not answer, so that nothing is known of the work that was under way. */
export const IsOffline = createContext(false);
