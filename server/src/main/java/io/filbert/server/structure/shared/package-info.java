/**
 * What several structures have in common, and the engine need not know.
 *
 * <pre>
 * BlockSettings  are the settings in force of one object
 * AddedBlock     reads a client's add...Config call
 * ItemKey        keeps numbered items in their object's partition
 * NumberedObject has such items, and their order in its ItemNumbers
 * ItemListeners  are the listeners of a collection
 * </pre>
 */
@NullMarked
package io.filbert.server.structure.shared;

import org.jspecify.annotations.NullMarked;
