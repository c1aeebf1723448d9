-- name: insert
INSERT INTO tma1_external_changes (
  "ts", "project", "change_type", "attribution", "source_record_id", "file_path", "git_sha",
  "git_message", "host", "user", "project_root", "tree"
) VALUES (
  :ts, :project, :change_type, :attribution, :source_record_id, :file_path, :git_sha, :git_message,
  :host, :user, :project_root, :tree
);
