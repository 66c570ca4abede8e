package io.filbert.server.inquiry;

import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * One member's answer to a {@link Question}.
 *
 * @param refusal empty unless there is no body
 * @param body an encoded {@link Topic#answerType}
 */
record Answer(UUID member, String refusal, ByteBuffer body) {}
