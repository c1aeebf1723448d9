/* Which account holds a TCP socket on this machine. Uses libc alone, and takes microseconds. Only
 * Linux can tell, through sock_diag. */
#ifndef TMA1_BASE_SOCKET_OWNER_H
#define TMA1_BASE_SOCKET_OWNER_H

#include <stdbool.h>
#include <sys/socket.h>
#include <sys/types.h>

/* Each returns false when there is no such socket here, when its holder has closed it, or when the
 * system does not say. */

/* The other end of the connected socket `fd`. */
bool socket_owner_of_peer(int fd, uid_t *owner);
/* The listener that a connection to `address` would reach. */
bool socket_owner_of_listener(const struct sockaddr *address, uid_t *owner);

/* While the daemon is away another account could take its port, to read conversations and to put
 * words into them. Root, which relays ports into containers, and the owner of `data_dir`, which may
 * be NULL, are no strangers. */
bool socket_listener_is_strangers(const struct sockaddr *address, const char *data_dir);

#endif
