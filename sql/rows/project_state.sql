-- name: insert
INSERT INTO tma1_project_state (
  "ts", "project", "source_record_id", "root", "language", "build_system", "test_framework",
  "frameworks", "key_files", "module_summary", "host", "user", "project_root", "tree"
) VALUES (
  :ts, :project, :source_record_id, :root, :language, :build_system, :test_framework, :frameworks,
  :key_files, :module_summary, :host, :user, :project_root, :tree
);
