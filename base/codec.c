#include "base/codec.h"

#include <errno.h>
#include <nettle/base16.h>
#include <nettle/base64.h>
#include <nettle/sha2.h>
#include <sys/random.h>
#include <unistd.h>

void base64_append(Buffer *out, Span bytes)
{
    size_t length = BASE64_ENCODE_RAW_LENGTH(bytes.length);
    char *room = buffer_reserve(out, length);
    if (!room || length == 0)
        return;
    base64_encode_raw(room, bytes.length, (const uint8_t *)bytes.data);
    buffer_commit(out, length);
}

bool base64_read(Span text, Buffer *out)
{
    size_t length = BASE64_DECODE_LENGTH(text.length);
    char *room = buffer_reserve(out, length);
    if (!room)
        return false;
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    bool valid = base64_decode_update(&decoder, &length, (uint8_t *)room, text.length, text.data)
              && base64_decode_final(&decoder);
    buffer_commit(out, valid ? length : 0);
    return valid;
}

void hex_write(const void *bytes, size_t length, char *out)
{
    base16_encode_update(out, length, bytes);
    out[2 * length] = '\0';
}

void sha256_hex(Span bytes, char out[SHA256_HEX_SIZE])
{
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&hash);
    if (bytes.length > 0)
        sha256_update(&hash, bytes.length, (const uint8_t *)bytes.data);
    sha256_digest(&hash, sizeof digest, digest);
    hex_write(digest, sizeof digest, out);
}

bool random_id(char out[RANDOM_ID_SIZE], Error *err)
{
    uint8_t bits[RANDOM_ID_SIZE / 2];
    if (TEMP_FAILURE_RETRY(getrandom(bits, sizeof bits, 0)) != sizeof bits)
        return error_set_errno(err, ERROR_INTERNAL, "cannot get random bytes");
    hex_write(bits, sizeof bits, out);
    return true;
}
