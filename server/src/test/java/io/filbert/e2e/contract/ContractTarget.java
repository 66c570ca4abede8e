package io.filbert.e2e.contract;

import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.MemberProcess;

/** What each part of the contract tests against. */
interface ContractTarget {
    /** The member that clients connect to first. */
    MemberProcess member();

    HazelcastInstance client();

    /** The settings of {@link #client}, for a test that adds to them. */
    ClientConfig clientConfig();

    /** Connects another client with the same settings. */
    Client newClient();

    /** Returns an empty map that is destroyed after the test. */
    <K, V> IMap<K, V> newMap();
}
