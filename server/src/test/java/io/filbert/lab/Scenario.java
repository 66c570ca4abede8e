package io.filbert.lab;

import org.junit.jupiter.api.function.Executable;

/** A test that runs inside the lab. */
record Scenario(String name, Executable body) {}
