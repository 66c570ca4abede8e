package io.filbert.cluster.wire;

import io.filbert.cluster.table.Release;
import java.nio.ByteBuffer;

/**
 * What is around each {@link ControlMessage}. No release may change these fields, so that any two can tell whether they
 * understand each other before they read the body.
 *
 * @param address the sender's, for the log
 * @param level that of the newest table that the sender has accepted; 0 if it belongs to no cluster
 * @param body empty if the sender only introduces itself
 */
public record Envelope(String address, Release release, int level, ByteBuffer body) {}
