package io.filbert.persistence.log;

import java.nio.ByteBuffer;

/** Takes what {@link Log#read} finds, in the order of the log. */
public interface FrameVisitor {
    /** The payload is direct, little-endian, begins at position 0, and is valid only during the call. */
    void frame(long address, ByteBuffer payload);

    /** One or more frames are lost, from this address up to the next frame or the log's end. The text names the file. */
    void damage(long address, String what);
}
