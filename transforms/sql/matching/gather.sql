INSERT INTO part_scores BY NAME
SELECT s.*, if(is_home AND other_is_home, 1, 2) AS copies
FROM found_scores s
JOIN part_pairs p ON p.offer_id = least(s.offer_id, s.other_id) AND p.other_id = greatest(s.offer_id, s.other_id);
