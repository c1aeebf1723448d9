-- For the store, as a condition of reports/sessions#rows.
AND "session_id" IN (:sessions);
