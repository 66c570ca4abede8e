package io.filbert.server.backup.format;

/**
 * What a file says of itself, encoded by {@code io.filbert.wire}. Add components only at the end.
 *
 * @param cutMillis the time of day of the cut
 * @param entries those of all objects at the cut
 */
public record Summary(String clusterName, long cutMillis, long entries) {}
