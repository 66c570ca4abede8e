package io.filbert.client;

/**
 * An object that the cluster has.
 *
 * @param serviceName its kind, such as {@code hz:impl:mapService}
 */
public record ObjectInfo(String serviceName, String name) {}
