/* The statements behind the list of sessions: list_ask.c writes them, and list.c reads the replies.
 */
#ifndef TMA1_REPORTS_SESSIONS_LIST_READS_H
#define TMA1_REPORTS_SESSIONS_LIST_READS_H

enum {
    READ_ROWS,
    READ_WORKING,
    READ_SUBAGENTS
};

#endif
