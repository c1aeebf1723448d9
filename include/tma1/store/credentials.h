/* The two users of a supervised store. Their passwords are generated once. */
#ifndef TMA1_STORE_CREDENTIALS_H
#define TMA1_STORE_CREDENTIALS_H

#include "tma1/config/config.h"

/* Under the data directory, in the format that both engines read. */
#define CREDENTIALS_FILE "config/users"
#define CREDENTIALS_WRITER "writer"
#define CREDENTIALS_READER "reader"

struct credentials {
    char writer_password[256];
    char reader_password[256];
};

/* Reads the users file, first adding either user that it lacks. Other lines are kept. */
int credentials_ensure(const struct config *config, struct credentials *credentials,
                       struct error *err);

#endif
