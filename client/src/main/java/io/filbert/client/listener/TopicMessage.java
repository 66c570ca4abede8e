package io.filbert.client.listener;

/**
 * A message of a topic.
 *
 * @param getPublishTime in milliseconds since 1970, by a member's clock
 */
public record TopicMessage<E>(String getName, E getMessageObject, long getPublishTime) {}
