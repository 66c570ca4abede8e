package io.filbert.store.disk.log;

/** Names one entry of a log, for all time: a page that is used again has another generation. */
public record DiskPlace(int page, int generation, int fingerprint) {}
