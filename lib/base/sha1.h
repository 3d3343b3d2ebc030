/* SHA-1, by which Windows makes a provider's GUID from its name. It is not used for security. */
#ifndef BASE_SHA1_H
#define BASE_SHA1_H

#include "base/str.h"

enum { SHA1_SIZE = 20 };

void sha1(struct str bytes, uint8_t digest[SHA1_SIZE]);

#endif
