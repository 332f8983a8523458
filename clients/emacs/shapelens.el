;;; shapelens.el --- Tensor shapes in graphs kept as text  -*- lexical-binding: t; -*-

;;; Commentary:

;; Put this file on `load-path' and add (require 'shapelens) to your init file.
;; It needs Eglot, which is part of Emacs 29 and later.

;;; Code:

(require 'eglot)
(require 'seq)

(defvar shapelens-mode-syntax-table
  (let ((table (make-syntax-table prog-mode-syntax-table)))
    (modify-syntax-entry ?# "<" table)
    (modify-syntax-entry ?\n ">" table)
    table))

(defconst shapelens-font-lock-keywords
  '(("\\_<\\([[:alpha:]_][[:alnum:]_]*\\) *:? *{" 1 font-lock-keyword-face)
    ("= \\([@[:alpha:]][[:alnum:]_:.]*\\)" 1 font-lock-function-name-face)
    ("\\_<\\([[:alpha:]_][[:alnum:]_]*\\):" 1 font-lock-variable-name-face)))

(define-derived-mode shapelens-mode prog-mode "Graph"
  "Major mode for neural-network graphs kept as text."
  (setq-local comment-start "# ")
  (setq-local indent-tabs-mode nil)
  (setq-local font-lock-defaults '(shapelens-font-lock-keywords)))

(dolist (pattern (list (concat "\\."
                               (regexp-opt '("prototxt" "prototext" "pbtxt" "pbtext" "textproto" "txtpb"
                                             "recipe" "onnxtxt" "onnxtext" "migraphx"))
                               "\\'")
                       "/\\(?:ge_proto_\\|dynamo_[^/]*_graph\\)[^/]*\\.txt\\'"))
  (add-to-list 'auto-mode-alist (cons pattern #'shapelens-mode)))

(defun shapelens--holds-p (name &rest signs)
  "Whether this file's name matches NAME, and its text all of SIGNS."
  (and (string-match-p name (or buffer-file-name ""))
       (save-restriction
         (widen)
         (seq-every-p (lambda (sign) (save-excursion (re-search-forward sign 65536 t))) signs))))

(defun shapelens-graph-p ()
  "Whether this is a graph whose name does not tell so."
  (or (looking-at-p "Running \\[ MIGraphX Version")
      (shapelens--holds-p "\\.pt\\'" "^layers? *{")
      (shapelens--holds-p "\\.ya?ml\\'" "^backbone *:" "^head *:" "[[-] *-1\\>")
      (shapelens--holds-p "\\.cfg\\'" "^\\[net\\(?:work\\)?]" "^\\[con[vn][a-z]*]")))

(add-to-list 'magic-mode-alist (cons #'shapelens-graph-p #'shapelens-mode))

(add-to-list 'eglot-server-programs '(shapelens-mode "shapelens" "serve"))
(add-hook 'shapelens-mode-hook #'eglot-ensure)

(provide 'shapelens)

;;; shapelens.el ends here
