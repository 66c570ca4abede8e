package io.filbert.embedded.spring;

import com.hazelcast.client.config.ClientConfig;

/** A bean of this type adjusts the client behind the {@code HazelcastInstance}, such as its credentials or near caches. */
@FunctionalInterface
public interface ClientCustomizer {
    void customize(ClientConfig config);
}
