/* What a session does when nghttp2 has read or written something. Their `user_data` is the h2_session. */
#pragma once

#include <nghttp2/nghttp2.h>

/* Shared by all sessions. NULL for lack of memory. */
const nghttp2_session_callbacks *h2_callbacks(void);
