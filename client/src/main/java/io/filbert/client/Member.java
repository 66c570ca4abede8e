package io.filbert.client;

import java.util.UUID;

/** A member of the cluster. */
public record Member(UUID id, String host, int port) {}
