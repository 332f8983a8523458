;;; shapelens.el --- Tensor shapes in graphs kept as text  -*- lexical-binding: t; -*-

;;; Commentary:

;; Put this file on `load-path' and add (require 'shapelens) to your init file.
;; It needs Eglot, which is part of Emacs 29 and later.

;;; Code:

(require 'eglot)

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
  "Major mode for protobuf text, ONNX text and MIGraphX programs."
  (setq-local comment-start "# ")
  (setq-local indent-tabs-mode nil)
  (setq-local font-lock-defaults '(shapelens-font-lock-keywords)))

(dolist (pattern (list (concat "\\."
                               (regexp-opt '("prototxt" "prototext" "pbtxt" "pbtext" "textproto" "txtpb"
                                             "recipe" "onnxtxt" "onnxtext" "migraphx"))
                               "\\'")
                       "/\\(?:ge_proto_\\|dynamo_[^/]*_graph\\)[^/]*\\.txt\\'"))
  (add-to-list 'auto-mode-alist (cons pattern #'shapelens-mode)))

(defun shapelens-graph-p ()
  "Whether this is Caffe text named .pt, or the output of migraphx-driver."
  (or (looking-at-p "Running \\[ MIGraphX Version")
      (and (string-suffix-p ".pt" (or buffer-file-name ""))
           (save-excursion (re-search-forward "^layers? *{" nil t)))))

(add-to-list 'magic-mode-alist (cons #'shapelens-graph-p #'shapelens-mode))

(add-to-list 'eglot-server-programs '(shapelens-mode "shapelens" "serve"))
(add-hook 'shapelens-mode-hook #'eglot-ensure)

(provide 'shapelens)

;;; shapelens.el ends here
