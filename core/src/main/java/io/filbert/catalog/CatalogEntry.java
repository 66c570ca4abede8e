package io.filbert.catalog;

import java.util.List;

/**
 * One object. Nothing may be stored in an object unless it has an entry that is open.
 *
 * @param id stays until the object is destroyed, and is never used again in this cluster
 * @param declared whether a client has asked for it by name, rather than just written to it
 * @param closeToken 0 while it is open. Else it is being destroyed, and this names that attempt
 * @param attachments in the order in which they were added
 */
public record CatalogEntry(
        long id,
        ObjectName name,
        boolean declared,
        long closeToken,
        ObjectSettings settings,
        BackupHistory backups,
        List<Attachment> attachments) {
    public CatalogEntry(
            long id,
            ObjectName name,
            boolean declared,
            long closeToken,
            ObjectSettings settings,
            BackupHistory backups) {
        this(id, name, declared, closeToken, settings, backups, List.of());
    }

    public boolean isOpen() {
        return closeToken == 0;
    }

    /** Whether it is open, and has settings of its own. */
    public boolean isDefined() {
        return isOpen() && settings.own() != null;
    }

    CatalogEntry withState(boolean isDeclared, long token) {
        return new CatalogEntry(id, name, isDeclared, token, settings, backups, attachments);
    }

    CatalogEntry withSettings(ObjectSettings newSettings, BackupHistory newBackups) {
        return new CatalogEntry(id, name, declared, closeToken, newSettings, newBackups, attachments);
    }

    CatalogEntry withAttachments(List<Attachment> all) {
        return new CatalogEntry(id, name, declared, closeToken, settings, backups, all);
    }
}
