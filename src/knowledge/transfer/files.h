/* Merging the files of memories and notes. */
#ifndef TMA1_KNOWLEDGE_TRANSFER_FILES_H
#define TMA1_KNOWLEDGE_TRANSFER_FILES_H

#include "tma1/knowledge/transfer.h"

/* Copies each file whose id and path are both new here, byte for byte and with its time. */
int item_files_merge(struct knowledge_import *import, struct error *err);

#endif
