define i32 @quantized(i64 %task, ptr noalias %scratch, ptr noalias %tensor0, ptr noalias %tensor1, ptr noalias %tensor2) nounwind {
%v1 = alloca [32 x float], align 64
%v2 = alloca [1 x i64], align 64
%v12 = alloca [1 x i64], align 64
%v42 = alloca [1 x i64], align 64
%v54 = alloca [1 x i64], align 64
%v62 = alloca [16 x i32], align 64
%v63 = alloca [16 x i32], align 64
%v77 = alloca [1 x i64], align 64
%v88 = alloca [1 x i64], align 64
%v120 = alloca [1 x i64], align 64
store i64 0, ptr %v2, align 1
br label %v3
v3:
%v4 = load i64, ptr %v2, align 1
%v5 = add i64 %v4, -1
%v6 = urem i64 %v4, 1
%v7 = mul i64 %v6, 8
%v8 = add i64 %v7, %v4
%v9 = mul i64 %v8, 9
%v10 = mul i64 %v9, 6
%v11 = getelementptr float, ptr %scratch, i64 %v10
store i64 0, ptr %v12, align 1
br label %v13
v13:
%v14 = load i64, ptr %v12, align 1
%v15 = add i64 %v14, -1
%v16 = mul i64 %v14, 6
%v17 = getelementptr float, ptr %v11, i64 %v16
%v18 = mul i64 %v5, 7
%v19 = add i64 %v18, %v15
%v20 = icmp sge i64 %v5, 0
%v21 = icmp slt i64 %v5, 6
%v22 = and i1 %v20, %v21
%v23 = icmp sge i64 %v15, 0
%v24 = and i1 %v22, %v23
%v25 = icmp slt i64 %v15, 7
%v26 = and i1 %v24, %v25
br i1 %v26, label %v27, label %v28
v27:
%v29 = mul i64 %v19, 21
%v30 = getelementptr i8, ptr %tensor0, i64 %v29
%v31 = load <21 x i8>, ptr %v30, align 1
store <21 x i8> %v31, ptr %v17, align 1
br label %v28
v28:
%v32 = icmp eq i1 %v26, 0
br i1 %v32, label %v33, label %v34
v33:
%v35 = insertelement <21 x float> poison, float 0x401c000000000000, i32 0
%v36 = shufflevector <21 x float> %v35, <21 x float> %v35, <21 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v37 = fptosi <21 x float> %v36 to <21 x i32>
%v38 = trunc <21 x i32> %v37 to <21 x i8>
store <21 x i8> %v38, ptr %v17, align 1
br label %v34
v34:
%v39 = add i64 %v14, 1
store i64 %v39, ptr %v12, align 1
%v40 = icmp slt i64 %v39, 9
br i1 %v40, label %v13, label %v41, !llvm.loop !0
v41:
store i64 0, ptr %v42, align 1
br label %v43
v43:
%v44 = load i64, ptr %v42, align 1
%v45 = mul i64 %v44, 6
%v46 = getelementptr float, ptr %v11, i64 %v45
%v47 = getelementptr i8, ptr %v46, i64 21
store <3 x i8> <i8 0, i8 0, i8 0>, ptr %v47, align 1
%v48 = add i64 %v44, 1
store i64 %v48, ptr %v42, align 1
%v49 = icmp slt i64 %v48, 9
br i1 %v49, label %v43, label %v50, !llvm.loop !1
v50:
%v51 = add i64 %v4, 1
store i64 %v51, ptr %v2, align 1
%v52 = icmp slt i64 %v51, 8
br i1 %v52, label %v3, label %v53, !llvm.loop !2
v53:
store i64 0, ptr %v54, align 1
br label %v55
v55:
%v56 = load i64, ptr %v54, align 1
%v57 = mul i64 %v56, 2
%v58 = mul i64 %v56, 165
%v59 = add i64 %v58, 3456
%v60 = getelementptr i8, ptr %tensor1, i64 %v59
%v61 = getelementptr i32, ptr %v1, i64 16
store <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>, ptr %v62, align 1
store <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>, ptr %v63, align 1
%v64 = udiv i64 %v57, 7
%v65 = mul i64 %v64, 54
%v66 = urem i64 %v57, 7
%v67 = mul i64 %v66, 6
%v68 = add i64 %v65, %v67
%v69 = getelementptr float, ptr %scratch, i64 %v68
%v70 = add i64 %v57, 1
%v71 = udiv i64 %v70, 7
%v72 = mul i64 %v71, 54
%v73 = urem i64 %v70, 7
%v74 = mul i64 %v73, 6
%v75 = add i64 %v72, %v74
%v76 = getelementptr float, ptr %scratch, i64 %v75
store i64 0, ptr %v77, align 1
br label %v78
v78:
%v79 = load i64, ptr %v77, align 1
%v80 = urem i64 %v79, 1
%v81 = mul i64 %v80, 8
%v82 = add i64 %v81, %v79
%v83 = mul i64 %v82, 9
%v84 = mul i64 %v83, 6
%v85 = urem i64 %v79, 1
%v86 = mul i64 %v85, 6
%v87 = add i64 %v84, %v86
store i64 0, ptr %v88, align 1
br label %v89
v89:
%v90 = load i64, ptr %v88, align 1
%v91 = mul i64 %v79, 18
%v92 = add i64 %v91, %v90
%v93 = mul i64 %v92, 4
%v94 = getelementptr i8, ptr %v60, i64 %v93
call void @llvm.prefetch.p0(ptr %v94, i32 0, i32 2, i32 1)
%v95 = add i64 %v87, %v90
%v96 = mul i64 %v92, 16
%v97 = mul i64 %v96, 4
%v98 = getelementptr i8, ptr %tensor1, i64 %v97
%v99 = load <16 x i32>, ptr %v98, align 1
%v100 = getelementptr float, ptr %v69, i64 %v95
%v101 = load i32, ptr %v100, align 1
%v102 = insertelement <16 x i32> poison, i32 %v101, i32 0
%v103 = shufflevector <16 x i32> %v102, <16 x i32> %v102, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v104 = load <16 x i32>, ptr %v62, align 1
%v105 = call <16 x i32> @llvm.x86.avx512.vpdpbusd.512(<16 x i32> %v104, <16 x i32> %v103, <16 x i32> %v99)
store <16 x i32> %v105, ptr %v62, align 1
%v106 = getelementptr float, ptr %v76, i64 %v95
%v107 = load i32, ptr %v106, align 1
%v108 = insertelement <16 x i32> poison, i32 %v107, i32 0
%v109 = shufflevector <16 x i32> %v108, <16 x i32> %v108, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v110 = load <16 x i32>, ptr %v63, align 1
%v111 = call <16 x i32> @llvm.x86.avx512.vpdpbusd.512(<16 x i32> %v110, <16 x i32> %v109, <16 x i32> %v99)
store <16 x i32> %v111, ptr %v63, align 1
%v112 = add i64 %v90, 1
store i64 %v112, ptr %v88, align 1
%v113 = icmp slt i64 %v112, 18
br i1 %v113, label %v89, label %v114, !llvm.loop !3
v114:
%v115 = add i64 %v79, 1
store i64 %v115, ptr %v77, align 1
%v116 = icmp slt i64 %v115, 3
br i1 %v116, label %v78, label %v117, !llvm.loop !4
v117:
%v118 = load <16 x i32>, ptr %v62, align 1
store <16 x i32> %v118, ptr %v1, align 1
%v119 = load <16 x i32>, ptr %v63, align 1
store <16 x i32> %v119, ptr %v61, align 1
store i64 0, ptr %v120, align 1
br label %v121
v121:
%v122 = load i64, ptr %v120, align 1
%v123 = add i64 %v57, %v122
%v124 = mul i64 %v122, 16
%v125 = getelementptr float, ptr %v1, i64 %v124
%v126 = load <10 x i32>, ptr %v125, align 1
%v127 = sitofp <10 x i32> %v126 to <10 x float>
%v128 = mul i64 %v123, 10
%v129 = getelementptr float, ptr %tensor2, i64 %v128
store <10 x float> %v127, ptr %v129, align 1
%v130 = add i64 %v122, 1
store i64 %v130, ptr %v120, align 1
%v131 = icmp slt i64 %v130, 2
br i1 %v131, label %v121, label %v132, !llvm.loop !5
v132:
%v133 = add i64 %v56, 1
store i64 %v133, ptr %v54, align 1
%v134 = icmp slt i64 %v133, 21
br i1 %v134, label %v55, label %v135, !llvm.loop !6
v135:
ret i32 0
}
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
declare <16 x i32> @llvm.x86.avx512.vpdpbusd.512(<16 x i32>, <16 x i32>, <16 x i32>)
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!3 = distinct !{!3, !{!"llvm.loop.unroll.count", i32 2}, !{!"llvm.loop.isvectorized", i32 1}}
!4 = distinct !{!4, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!5 = distinct !{!5, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!6 = distinct !{!6, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
