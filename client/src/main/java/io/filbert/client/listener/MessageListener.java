package io.filbert.client.listener;

/** Gets a topic's messages, in their order and on one of the client's event threads. */
@FunctionalInterface
public interface MessageListener<E> {
    /** A message has come. */
    void onMessage(TopicMessage<E> message);
}
