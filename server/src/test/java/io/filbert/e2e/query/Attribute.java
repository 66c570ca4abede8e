package io.filbert.e2e.query;

/** A path that queries may ask for, and what they find there apart from nulls. */
record Attribute(String path, Domain domain) {
    boolean isMany() {
        return path.contains("[any]");
    }

    boolean hasPosition() {
        return path.matches(".*\\[\\d.*");
    }
}
