/* The user's web browser. */
#ifndef TMA1_CLI_BROWSER_H
#define TMA1_CLI_BROWSER_H

/* Starts BROWSER, else the desktop's, without waiting for it. Does nothing where there is no
 * desktop, and warns when it fails. */
void browser_open(const char *url);

#endif
